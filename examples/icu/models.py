"""The example's two models. Their weights are set by hand to fit the simulated bed."""

from pathlib import Path

from onnx_writer import Layer, network

SIDE = 4  # Both cameras' frames are scaled to so many pixels a side.
THERMAL_WHITE = 655.35  # The degrees of a thermal pixel that has the value 1.


def right_minus_left(weight: float) -> list[float]:
    """Compares the mean of a frame's right column, the hand, with its left, the chest."""
    return [weight / SIDE * {0: -1, SIDE - 1: 1}.get(pixel % SIDE, 0) for pixel in range(SIDE**2)]


def perfusion() -> bytes:
    """Near 1 for a hand that is both colder and paler than the chest."""
    unused = [0.0] * SIDE**2
    signs = Layer(
        weights=[right_minus_left(-THERMAL_WHITE) + unused, unused + right_minus_left(40)],
        biases=[-4.5, -3],
        activation="Sigmoid",
    )
    return network([signs, Layer(weights=[[10, 10]], biases=[-15], activation="Sigmoid")])


def breathing() -> bytes:
    """Near 1 if the upper of eight mel bands are about as loud as the lower ones: crackles."""
    weights = [-0.1] * 3 + [0.0] * 2 + [0.1] * 3
    return network([Layer(weights=[weights], biases=[2], activation="Sigmoid")])


def write_models(folder: Path) -> None:
    (folder / "perfusion.onnx").write_bytes(perfusion())
    (folder / "breathing.onnx").write_bytes(breathing())
