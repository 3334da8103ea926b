"""What users can set: settings, streams and watches, and the file that holds them."""
