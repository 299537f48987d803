"""Simulated callers with habits of their own: record their calls, train, and play unseen ones."""
