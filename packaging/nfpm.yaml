# The Debian package. Paths are those of an unpacked archive; dist.sh sets the variables.
name: refract
version: ${VERSION}
arch: ${ARCH}
section: devel
maintainer: The Refract authors
license: Apache-2.0
description: |
  Find bugs in shader compilers and GPU drivers
  Refract tries equivalent variants of SPIR-V shaders on a compiler or a Vulkan
  driver, and reduces each bug to a small example. It also finds unsafe casts.
depends: [libc6, spirv-tools]
recommends: [glslang-tools, spirv-cross, libvulkan1]
suggests: [clang, mesa-vulkan-drivers, postgresql]
contents:
  - {src: bin/*, dst: /usr/bin/}
  - {src: man/*, dst: /usr/share/man/man1/}
  - {src: LICENSE, dst: /usr/share/doc/refract/copyright}
  - {src: NOTICE, dst: /usr/share/doc/refract/NOTICE}
  - {src: README.md, dst: /usr/share/doc/refract/README.md}
  - {src: docs, dst: /usr/share/doc/refract/docs, type: tree}
  - {src: completions/refract.bash, dst: /usr/share/bash-completion/completions/refract}
  - {src: completions/refract-farm.bash, dst: /usr/share/bash-completion/completions/refract-farm}
  - {src: completions/refract.zsh, dst: /usr/share/zsh/vendor-completions/_refract}
  - {src: completions/refract-farm.zsh, dst: /usr/share/zsh/vendor-completions/_refract-farm}
  - {src: completions/*.fish, dst: /usr/share/fish/vendor_completions.d/}
