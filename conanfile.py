import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import rmdir
from conan.tools.gnu import PkgConfigDeps


class ParleyRecipe(ConanFile):
    name = "parley"
    description = "A C++20 client SDK for the Model Context Protocol"
    topics = ("mcp", "model-context-protocol", "json-rpc")
    package_type = "library"
    settings = "os", "arch", "compiler", "build_type"
    options = {"shared": [True, False]}
    default_options = {"shared": False}
    exports_sources = "CMakeLists.txt", "cmake/*", "include/*", "client/*", "transports/*", "toolkit/*", "cli/*"

    def set_version(self):
        project = Path(self.recipe_folder, "CMakeLists.txt").read_text(encoding="utf-8")
        self.version = re.search(r"project\(parley VERSION (\S+)", project)[1]

    def requirements(self):
        # No public header includes any of these, and the first five are only headers.
        self.requires("boost/[>=1.81 <1.86]", libs=False, options={"header_only": True})
        self.requires("rapidjson/1.1.0")
        self.requires("fast_float/[>=3.9]")
        self.requires("tomlplusplus/[>=3.3 <4]")
        self.requires("cli11/[>=2.1 <3]")
        self.requires("pcre2/[>=10.42 <11]")
        self.requires("libcurl/[>=7.87 <9]")
        self.requires("openssl/[>=3 <4]")
        self.requires("libyaml/[>=0.2.5 <1]")

    def build_requirements(self):
        if not self.conf.get("tools.gnu:pkg_config"):
            self.tool_requires("pkgconf/[>=2 <3]")

    def validate(self):
        check_min_cppstd(self, 20)

    def layout(self):
        cmake_layout(self)

    def generate(self):
        CMakeToolchain(self).generate()
        cmake = CMakeDeps(self)
        cmake.set_property("libcurl", "cmake_config_version_compat", "AnyNewerVersion")
        cmake.generate()
        # The names under which these two projects install themselves.
        pkg_config = PkgConfigDeps(self)
        pkg_config.set_property("rapidjson", "pkg_config_name", "RapidJSON")
        pkg_config.set_property("libyaml", "pkg_config_name", "yaml-0.1")
        pkg_config.generate()

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self):
        CMake(self).install()
        rmdir(self, Path(self.package_folder, "lib", "pkgconfig"))

    def package_info(self):
        windows = self.settings.os == "Windows"
        threads = ["pthread"] if self.settings.os in ("Linux", "FreeBSD") else []
        loader = ["dl"] if self.settings.os == "Linux" else []
        headers = ["boost::headers", "rapidjson::rapidjson", "fast_float::fast_float", "tomlplusplus::tomlplusplus",
                   "cli11::cli11"]
        self._component("core", "parley_core", ["pcre2::pcre2", *headers], ["ws2_32"] if windows else threads)
        self._component("parley", "parley", ["core", "libcurl::libcurl", "openssl::openssl"],
                        ["mswsock", "shell32"] if windows else loader)
        self._component("extensions", "parley_extensions", ["core", "libyaml::libyaml", "openssl::openssl"])
        self._component("testing", "parley_testing", ["extensions"])
        # Conan would give the name parley::parley to all of the components together.
        self.cpp_info.set_property("cmake_target_name", "parley::all")
        self.cpp_info.set_property("pkg_config_name", "parley-all")
        self.cpp_info.set_property("cmake_build_modules", ["lib/cmake/parley/generate.cmake"])

    def _component(self, name, library, requires, system_libs=()):
        component = self.cpp_info.components[name]
        component.libs = [library]
        component.requires = requires
        component.system_libs = list(system_libs)
        component.set_property("pkg_config_name", library.replace("_", "-"))
