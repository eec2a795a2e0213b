"""The experiments of Murphy-Chutorian, Aboutalib and Triesch on clutter50. For COIL: coil.py."""

from pathlib import Path

from papers import command, learned, recognition, variants
from papers.clutter_votes import Clutter

EXPERIMENTS = {
    "weights": learned.weights,
    "sharing": learned.sharing,
    "rates": recognition.rates,
    "roc": recognition.roc,
    "examples": recognition.examples,
    "feature-types": variants.feature_types,
    "neighbours": variants.neighbours,
    "bin-size": variants.bin_size,
    "size-per-object": variants.size_per_object,
}


def main() -> None:
    parser = command.parser(__doc__, "the clutter50 folder", EXPERIMENTS)
    parser.add_argument(
        "--model", type=Path, help="from clutter.py --preset paper --save, to skip training"
    )
    args = parser.parse_args()
    command.run(EXPERIMENTS, lambda: Clutter(args.data, args.model, args.seed), args)


if __name__ == "__main__":
    main()
