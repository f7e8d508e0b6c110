"""The generator that turns each distribution's one file into the rest of its code and docs."""
