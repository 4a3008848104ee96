"""The commands: options in, one library call, output out."""
