"""Reads people's files."""
