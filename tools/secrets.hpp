// Files of keys and tokens. Each failure throws a UsageError, which shows none of their bytes.
#pragma once

#include <string>

#include "retcon/secure.hpp"

namespace retcon::tool {

Key read_key_file(const char* flag, const std::string& path);
Token read_token_file(const char* flag, const std::string& path);
// If it is new, only its owner can read it.
void write_token_file(const char* flag, const std::string& path, const Token& token);

}  // namespace retcon::tool
