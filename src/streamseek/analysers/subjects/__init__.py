"""What moves against a camera's own background, followed from look to look. Pictures and a time in, boxes out."""
