"""Writes small neural networks as ONNX files, with nothing but the standard library."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

FLOAT32 = 1
IR_VERSION = 8
OPERATOR_SET = 13


@dataclass(frozen=True)
class Layer:
    """Each output is a weighted sum of the inputs plus a bias, put through the activation."""

    weights: Sequence[Sequence[float]]  # For each output, one for each input.
    biases: Sequence[float]
    activation: str = "Identity"  # The name of an ONNX operator, such as Relu or Sigmoid.


def varint(number: int) -> bytes:
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + varint(rest) if rest else bytes([low])


def field(number: int, value: int | str | bytes) -> bytes:
    """One field of a Protobuf message. The numbers below are those of the ONNX standard."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    content = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(content)) + content


def constant(name: str, shape: Sequence[int], values: Sequence[float]) -> bytes:
    dimensions = b"".join(field(1, length) for length in shape)
    content = struct.pack(f"<{len(values)}f", *values)
    return field(5, dimensions + field(2, FLOAT32) + field(8, name) + field(9, content))


def node(operator: str, inputs: Sequence[str], output: str) -> bytes:
    names = b"".join(field(1, name) for name in inputs)
    return field(1, names + field(2, output) + field(4, operator))


def tensor(name: str, rows: int | None, width: int) -> bytes:
    first = field(2, "rows") if rows is None else field(1, rows)
    shape = field(1, first) + field(1, field(1, width))
    return field(1, name) + field(2, field(1, field(1, FLOAT32) + field(2, shape)))


def network(layers: Sequence[Layer], rows: int | None = None) -> bytes:
    """The model takes any number of rows at a time, or exactly `rows`."""
    graph = field(2, "network") + field(11, tensor("values0", rows, len(layers[0].weights[0])))
    for index, layer in enumerate(layers):
        shape = [len(layer.weights[0]), len(layer.weights)]
        by_input = [weight for column in zip(*layer.weights, strict=True) for weight in column]
        graph += constant(f"weights{index}", shape, by_input)
        graph += constant(f"biases{index}", shape[1:], layer.biases)
        graph += node(
            "Gemm", [f"values{index}", f"weights{index}", f"biases{index}"], f"sums{index}"
        )
        graph += node(layer.activation, [f"sums{index}"], f"values{index + 1}")
    graph += field(12, tensor(f"values{len(layers)}", rows, len(layers[-1].biases)))
    return field(1, IR_VERSION) + field(8, field(2, OPERATOR_SET)) + field(7, graph)
