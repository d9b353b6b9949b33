#pragma once

#include <stdint.h>
#include <stdio.h>

// The number of rows that a Parquet file's footer gives, or -1 if it is no such file.
int64_t parquet_row_count(FILE *file);
