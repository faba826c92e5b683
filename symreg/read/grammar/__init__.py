"""From text to a shapeless tree, with no knowledge of the symbols."""
