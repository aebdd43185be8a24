"""The workflow's validation and saved models for arrays and DataFrames, in one process."""
