"""The dashboard: what its page is told and may ask for. The page itself is in static/."""
