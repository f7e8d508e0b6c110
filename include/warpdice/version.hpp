// The release. The build and the Python package read it here.
#pragma once

#define WARPDICE_VERSION "0.2.0"
