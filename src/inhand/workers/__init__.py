"""Where the pieces of a recording are analysed: in this process, beside a GPU, or on Ray."""
