"""What passes and policies find out about a kernel or a schedule. Nothing here changes IR."""
