"""The viewer's colours, as eyes that lack one kind of cone see them."""

from itertools import combinations
from math import dist

from viewer_driver import FIRST_LANE_Y, LEFT, RIGHT, START_UP, export, with_one_frame
from written_capture import PRESENT, Capture

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
EYES = {
    "usual": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "protanopia": ((0.152286, 1.052583, -0.204868), (0.114503, 0.786281, 0.099216),
                   (-0.003882, -0.048116, 1.051998)),
    "deuteranopia": ((0.367322, 0.860646, -0.227968), (0.280085, 0.672501, 0.047413),
                     (-0.011820, 0.042940, 0.968881)),
    "tritanopia": ((1.255528, -0.076749, -0.178779), (-0.078411, 0.930809, 0.147602),
                   (0.004733, 0.691367, 0.303900)),
}
TO_XYZ_OVER_WHITE = ((0.4339, 0.3762, 0.1899), (0.2126, 0.7152, 0.0722), (0.0177, 0.1095, 0.8728))


def multiply(matrix, vector):
    return [min(max(sum(a * b for a, b in zip(row, vector)), 0), 1) for row in matrix]


def seen(colour, eye):
    """In CIELAB, where a distance of about 2 can just be told."""
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055)**2.4
              for c in (byte / 255 for byte in colour)]
    x, y, z = (t**(1 / 3) if t > 0.008856 else 7.787 * t + 16 / 116
               for t in multiply(TO_XYZ_OVER_WHITE, multiply(EYES[eye], linear)))
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def least_distance(colours):
    return min(dist(seen(a, eye), seen(b, eye))
               for a, b in combinations(colours, 2) for eye in EYES)


def colours_of(names):
    capture = with_one_frame(len(names))
    for start, name in enumerate(names):
        capture.span(start, start + 1, name)
    capture.write()
    picture = export()
    shares = ((i + 0.5) / len(names) for i in range(len(names)))
    return [picture.getpixel((round(LEFT + (share + 0.02) / 1.04 * (RIGHT - LEFT)), FIRST_LANE_Y))
            for share in shares]


def test_the_simulation_confuses_red_with_green():
    red, green = (200, 90, 60), (110, 135, 55)
    assert dist(seen(red, "usual"), seen(green, "usual")) > 50 > 10 > least_distance([red, green])


def test_names_keep_their_colours_and_any_two_colours_differ_for_all():
    names = [f"Task {number}" for number in range(80)]
    colours = colours_of(names)
    assert colours_of(names[::-1])[::-1] == colours
    assert len(set(colours)) == 10
    assert least_distance(set(colours)) > 14


def test_the_five_bounds_and_start_up_differ_for_all():
    capture = Capture()
    capture.thread("Main")
    running = 0
    for frame, (cpu_ms, gpu_ms, present_ms) in enumerate(
            [(10, 1, 0), (1, 9, 0), (1, 1, 8), (5, 5, 0), (1, 1, 0)]):
        start = 10 * frame
        capture.times(start, running)
        capture.frame(start, start + 10)
        capture.submit(start, start + 0.1, [(start + 0.1, start + 0.1 + gpu_ms, "Scene")])
        capture.call(start + 10 - present_ms, start + 10, PRESENT)
        running += cpu_ms
    capture.times(50, running)
    capture.write()

    picture = export()
    bounds = [picture.getpixel((LEFT + 20 + 40 * i, 110)) for i in range(5)]
    assert least_distance([*bounds, START_UP]) > 20
