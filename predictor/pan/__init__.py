"""PAN's file formats and metrics."""
