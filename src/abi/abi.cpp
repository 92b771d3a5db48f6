#include "retcon/retcon.h"
