"""The experiments of Li, Chen and Gui (2015) on Caltech-101, and the standard ones beside them."""

from papers import categories, command
from papers.caltech import Caltech
from papers.five_categories import against_sift
from papers.invariance import invariance

EXPERIMENTS = {
    "shares": categories.training_shares,
    "sift": against_sift,
    "invariance": invariance,
    "standard": categories.standard,
}


def main() -> None:
    parser = command.parser(__doc__, "the folder of categories", EXPERIMENTS)
    presets = ["paper", "serre", "default"]
    parser.add_argument(
        "--presets", nargs="+", default=presets, choices=presets, help="for invariance and standard"
    )
    parser.add_argument("--splits", type=int, default=3, help="for sift and standard")
    args = parser.parse_args()
    command.run(EXPERIMENTS, lambda: Caltech(args.data, args.presets, args.splits, args.seed), args)


if __name__ == "__main__":
    main()
