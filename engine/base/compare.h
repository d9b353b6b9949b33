#pragma once

// -1, 0 or 1, as qsort wants, where a subtraction could overflow.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
