# Stands in for each of Parley's dependencies, so that the Conan recipe can be tested with no remote. It offers the
# system's copy of the library, under the names that ConanCenter's package has.
from conan import ConanFile

# The name for find_package, and for each component its CMake target, its pkg-config name and its library.
PACKAGES = {
    "boost": ("Boost", {"headers": ("Boost::headers", None, None)}),
    "cli11": ("CLI11", {None: ("CLI11::CLI11", "CLI11", None)}),
    "fast_float": ("FastFloat", {None: ("FastFloat::fast_float", None, None)}),
    "libcurl": ("CURL", {None: ("CURL::libcurl", "libcurl", "curl")}),
    "libyaml": ("yaml", {None: ("yaml", None, "yaml")}),
    "openssl": ("OpenSSL", {"crypto": ("OpenSSL::Crypto", "libcrypto", "crypto"), "ssl": ("OpenSSL::SSL", "libssl", "ssl")}),
    "pcre2": ("PCRE2", {"pcre2-8": ("PCRE2::8BIT", "libpcre2-8", "pcre2-8")}),
    "rapidjson": ("RapidJSON", {None: ("rapidjson", None, None)}),
    "tomlplusplus": ("tomlplusplus", {None: ("tomlplusplus::tomlplusplus", None, None)}),
}


class SystemLibrary(ConanFile):
    options = {"header_only": [True, False]}
    default_options = {"header_only": False}

    def package_info(self):
        file_name, components = PACKAGES[self.name]
        self.cpp_info.set_property("cmake_file_name", file_name)
        for name, (target, pkg_config_name, library) in components.items():
            info = self.cpp_info.components[name] if name else self.cpp_info
            info.includedirs = info.libdirs = info.bindirs = []
            info.system_libs = [library] if library else []
            info.set_property("cmake_target_name", target)
            if pkg_config_name:
                info.set_property("pkg_config_name", pkg_config_name)
