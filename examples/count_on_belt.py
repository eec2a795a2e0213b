"""Print each copy as it crosses a line, and the totals at the end.

python count_on_belt.py MODEL VIDEO X0,Y0,X1,Y1
"""

import sys

import sightword


def main(model: str, source: str, line: str) -> None:
    detector = sightword.Detector.load(model)
    # Weak detections keep hold of a half-hidden copy, but only those from 0.5 up make it count.
    counter = sightword.Counter(lines=[line], min_score=0.5)
    with sightword.Video(source) as video:
        for frame in video:
            for event in counter.update(detector.detect(frame.image, 0.25), frame.time):
                if event.event == "forward":
                    print(f"{event.time:6.1f} s  {event.name} #{event.track}")
    print(counter.totals())


if __name__ == "__main__":
    main(*sys.argv[1:])
