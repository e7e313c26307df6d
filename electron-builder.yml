appId: app.rigscope.viewer
productName: Rigscope
directories:
  output: release
  buildResources: build
files:
  - dist/**
  - samples/**
  - build/icon.png
  # Only the command line drives a browser.
  - "!node_modules/playwright-core/**"
# Workers and the decoders that they load run from plain files: see main/files/locations.ts.
asarUnpack:
  - dist/node/**
  - node_modules/**
npmRebuild: false
publish: null
artifactName: ${productName}-${version}-${os}-${arch}.${ext}
toolsets:
  # The default one needs libfuse2, and always starts the app with --no-sandbox.
  appimage: 1.0.3
extraMetadata:
  # A .deb must name a home page, and the project has none.
  homepage: https://rigscope.invalid/
  # Ties the window to its launcher on Linux.
  desktopName: rigscope.desktop
# No fileAssociations here or under win: build/installer.nsh says why.
win:
  target: nsis
nsis:
  oneClick: false
  allowToChangeInstallationDirectory: true
mac:
  target:
    - { target: dmg, arch: [arm64, x64] }
  category: public.app-category.graphics-design
  # Ad hoc, which Apple silicon needs at the least. A release with a certificate overrides both.
  identity: "-"
  hardenedRuntime: false
  fileAssociations: &types
    - { ext: glb, name: glTF binary model, mimeType: model/gltf-binary, role: Viewer, rank: Alternate }
    - { ext: gltf, name: glTF model, mimeType: model/gltf+json, role: Viewer, rank: Alternate }
    - { ext: vrm, name: VRM avatar, mimeType: model/x-vrm, role: Viewer, rank: Alternate }
    - { ext: fbx, name: FBX model, mimeType: application/x-fbx, role: Viewer, rank: Alternate }
    - { ext: dae, name: COLLADA model, mimeType: model/vnd.collada+xml, role: Viewer, rank: Alternate }
    - { ext: bvh, name: BVH motion capture, mimeType: application/x-bvh, role: Viewer, rank: Alternate }
    - { ext: vrma, name: VRM animation, mimeType: model/x-vrma, role: Viewer, rank: Alternate }
linux:
  # Only the .deb installs the AppArmor profile that the sandbox needs on Ubuntu 24.04.
  target: [deb, AppImage, tar.gz]
  category: Graphics
  maintainer: Rigscope
  syncDesktopName: true
  fileAssociations: *types
