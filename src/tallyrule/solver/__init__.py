"""Relax, round, polish and prove, on arrays alone."""
