restage_module(scheduler trace)
