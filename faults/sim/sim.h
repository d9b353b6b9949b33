// A modelled world, in which outputs are versions and not data.
#pragma once
