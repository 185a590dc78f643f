"""Transformers' registries and pipelines, batches of data sets, and Ray."""
