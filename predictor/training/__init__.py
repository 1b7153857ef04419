"""Makes model folders. Scoring never imports this package."""
