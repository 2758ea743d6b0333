"""Signatures under any likelihood: fit real weights, and then the few whole ones that follow them.

As for a scorecard, the reference model has shrunk away the noise that a direct search would fit.
"""
