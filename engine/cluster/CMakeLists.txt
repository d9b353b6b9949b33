restage_module(cluster task process Threads::Threads)
