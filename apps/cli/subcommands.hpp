// The whole command as a function, which the Python package has too.
#pragma once

/// Returns the exit status. The command's modules lie near `program`, which is the file that holds this function.
extern "C" int warpdice_run_command(int argument_count, char** arguments, const char* program);
