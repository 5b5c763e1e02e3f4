"""`coattend table`: its run over the files, its journal and its outputs."""
