restage_module(run report schedulers sim process)
