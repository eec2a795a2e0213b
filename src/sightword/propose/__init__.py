"""Propose: words vote, and each proposer appends rows to the table of hypotheses."""
