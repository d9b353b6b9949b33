restage_module(sequence inject scheduler cluster)
