"""Remarks beside the results."""

import sys


def note(*messages: str) -> None:
    for message in messages:
        print(f"Note: {message}", file=sys.stderr)
