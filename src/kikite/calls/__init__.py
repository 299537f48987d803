"""Recorded calls: all that a listener was given and what it decided, in a `.kikite` file.

`recorder` notes each call to a listener as one of the `entries`, and `writer` takes those to the
disk on a thread of its own. `call_file` is the format. `rerun` plays a file to a new listener.
"""

SUFFIX = ".kikite"
