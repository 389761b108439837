"""Speed measurements for `euchre bench`, with each installed peer measured in the same run."""
