"""The predictions and measures of the outcomes other than two classes."""
