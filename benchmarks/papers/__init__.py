"""The parts of first_paper.py and second_paper.py."""
