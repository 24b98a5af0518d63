"""Images and spectra beside their definitions, on seeded random input."""

import cmath
import math
import random
import statistics
import struct
import subprocess
import unittest
import zlib

from engine import QueryError, ordered, run

CHANNELS = {0: 1, 2: 3, 4: 2, 6: 4}  # By PNG's colour type.


def chunk(kind, content):
    return (
        struct.pack(">I", len(content))
        + kind
        + content
        + struct.pack(">I", zlib.crc32(kind + content))
    )


def png(width, height, bits, colour_type, lines):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, bits, colour_type, 0, 0, 0))
    content = b"".join(
        b"\0" + b"".join(value.to_bytes(bits // 8, "big") for value in line) for line in lines
    )
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(content)) + chunk(b"IEND", b"")
    )


def jpeg(netpbm, *flags):
    return subprocess.run(
        ["cjpeg", "-quality", "100", *flags], input=netpbm, capture_output=True, check=True
    ).stdout


def select(items, *files):
    """`image` is each file in turn."""
    query = f"SELECT {items} FROM (SELECT id, UNHEX(hex) AS image FROM a)"
    return run(
        1,
        {"a": [(index, file.hex()) for index, file in enumerate(files)]},
        query,
        "id INT64, hex TEXT",
    )


def elements(call, samples):
    query = f"SELECT n, x::FLOAT64 FROM a, UNNEST({call}) WITH ORDINALITY AS t(x, n)"
    return [row[1] for row in run(1, {"a": [(str(samples),)]}, query, "samples FLOAT64[]")]


def transform(samples):
    turn = -2j * math.pi / len(samples)
    return [
        abs(sum(x * cmath.exp(turn * k * n) for n, x in enumerate(samples)))
        for k in range(len(samples) // 2 + 1)
    ]


def mel_spectrum(samples, rate, bands):
    size = len(samples)
    bins = transform([x * math.sin(math.pi * n / size) ** 2 for n, x in enumerate(samples)])
    top = 2595 * math.log10(1 + rate / 2 / 700)
    peaks = [700 * (10 ** (top * band / (bands + 1) / 2595) - 1) for band in range(bands + 2)]
    for low, peak, high in zip(peaks, peaks[1:], peaks[2:], strict=False):
        weights = (
            min((k * rate / size - low) / (peak - low), (high - k * rate / size) / (high - peak))
            for k in range(size)
        )
        yield 10 * math.log10(
            sum(max(weight, 0) * x**2 for weight, x in zip(weights, bins, strict=False))
        )


class ImageTest(unittest.TestCase):
    def test_each_kind_of_png_keeps_its_values(self):
        rng, files, expected = random.Random(1), [], []
        for bits in (8, 16):
            for colour_type, channels in CHANNELS.items():
                lines = [[rng.randrange(2**bits) for _ in range(7 * channels)] for _ in range(5)]
                shown = 3 if channels > 2 else 1
                region = [
                    lines[y][x * channels + c]
                    for y in (1, 2, 3)
                    for x in (2, 3)
                    for c in range(shown)
                ]
                totals = (
                    statistics.mean(region),
                    min(region),
                    max(region),
                    statistics.pstdev(region),
                )
                expected.append((len(files), 7, 5, shown, *totals))
                files.append(png(7, 5, bits, colour_type, lines))
        items = """id, IMAGE_WIDTH(image), IMAGE_HEIGHT(image), IMAGE_CHANNELS(image),
            IMAGE_MEAN(image, 2, 1, 2, 3), IMAGE_MIN(IMAGE_CROP(image, 2, 1, 2, 3)),
            IMAGE_MAX(IMAGE_CROP(image, 2, 1, 0, 0), 0, 0, 2, 3),
            IMAGE_STDDEV(DECODE_IMAGE(image), 2, 1, 2, 3)"""
        self.assertEqual(select(items, *files), ordered(expected))

    def test_jpeg_gives_its_colours(self):
        colours = b"P6 16 8 255\n" + (bytes([200, 100, 50]) * 8 + bytes([0, 0, 250]) * 8) * 8
        files = (
            jpeg(colours, "-sample", "1x1"),
            jpeg(colours, "-sample", "1x1", "-progressive"),
            jpeg(colours, "-grayscale"),
        )
        pixels = "IMAGE_PIXELS(IMAGE_CROP(image, 3, 3, 1, 1))"
        items = f"""id, ROUND({pixels}[1] * 25.5), ROUND({pixels}[3] * 25.5),
            ROUND(IMAGE_MEAN(IMAGE_GRAY(image), 8, 0) / 4)"""
        self.assertEqual(select(items, *files), [[0, 20, 5, 7], [1, 20, 5, 7], [2, 12, None, 7]])

    def test_resizing_blends_neighbours_and_pixels_come_in_either_layout(self):
        ramp = b"P5 2 1 255\n" + bytes([0, 200])
        items = ", ".join(f"IMAGE_MEAN(IMAGE_RESIZE(image, 4, 3), {x}, 0, 1, 0)" for x in range(4))
        self.assertEqual(select(items, ramp), [[0, 50, 150, 200]])
        stripes = b"P5 64 1 255\n" + bytes([0, 200]) * 32
        self.assertEqual(
            select("IMAGE_MEAN(IMAGE_RESIZE(image, 4, 1), 1, 0, 2, 1)", stripes), [[100]]
        )
        items = "ARGMAX(IMAGE_PIXELS(image)), ARGMAX(IMAGE_PIXELS(image, 'HWC'))"
        self.assertEqual(select(items, b"P6 2 1 255\n" + bytes([0, 9, 0, 0, 0, 0])), [[3, 2]])

    def test_damaged_and_huge_images_are_refused(self):
        whole = [
            png(9, 9, 8, 0, [range(9)] * 9),
            jpeg(b"P5 9 9 255\n" + bytes(range(81))),
            b"P5 3 3 255\n123456789",
        ]
        cut = [
            file[:size]
            for file in whole
            for size in range(1, len(file) - 20 if len(file) > 20 else len(file), 3)
        ]
        self.assertEqual(select("COUNT(TRY_DECODE_IMAGE(image))", *whole, *cut), [[3]])
        bomb = png(16000, 16000, 8, 2, [])
        self.assertRaisesRegex(
            QueryError,
            "16 MiB decoded, but one of 16000 by 16000 pixels takes",
            select,
            "IMAGE_WIDTH(image)",
            bomb,
        )
        self.assertRaisesRegex(
            QueryError,
            "leaves an image of 3 by 3",
            select,
            "IMAGE_MEAN(image, 2, 2, 2, 2)",
            whole[2],
        )


class SpectrumTest(unittest.TestCase):
    def assert_close(self, actual, expected):
        for one, other in zip(actual, expected, strict=True):
            self.assertAlmostEqual(one, other, places=4)

    def test_fft(self):
        for size in (1, 2, 7, 60, 128):
            samples = [random.Random(size * n).uniform(-1, 1) for n in range(size)]
            self.assert_close(elements("FFT(samples)", samples), transform(samples))

    def test_mel_spectrum(self):
        samples = [random.Random(n).uniform(-1, 1) for n in range(200)]
        self.assert_close(
            elements("MEL_SPECTRUM(samples, 8000, 10)", samples), mel_spectrum(samples, 8000, 10)
        )
        frames = [
            level
            for first in (0, 50, 100)
            for level in mel_spectrum(samples[first : first + 96], 500, 4)
        ]
        self.assert_close(elements("MEL_SPECTRUM(samples, 500, 4, 96, 50)", samples), frames)

    def test_a_large_prime_size_is_refused(self):
        self.assertRaisesRegex(
            QueryError, "would take too long", elements, "FFT(samples)", [0] * 65_537
        )

    def test_rms(self):
        self.assertEqual(
            run(
                1, {"a": [(1, 1), (2, None), (3, -7)]}, "SELECT RMS(v) FROM a", "id INT64, v INT64"
            ),
            [[5]],
        )
