"""The web application and command line around `rewrite_core`."""
