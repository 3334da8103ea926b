"""Following as an HLS channel, for players outside the page."""
