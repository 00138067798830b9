"""Flows as values: their steps, inputs and placeholders, and how a document is checked."""
