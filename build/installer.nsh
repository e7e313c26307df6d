; Offers Rigscope under "Open with". electron-builder's own fileAssociations would make it each type's default program,
; and not give the type back on uninstalling. It includes this file by its name.

!define MODEL_CLASS "Rigscope.Model"

!macro forEachModelType ACTION
  !insertmacro ${ACTION} glb
  !insertmacro ${ACTION} gltf
  !insertmacro ${ACTION} vrm
  !insertmacro ${ACTION} fbx
  !insertmacro ${ACTION} dae
  !insertmacro ${ACTION} bvh
  !insertmacro ${ACTION} vrma
!macroend

!macro offerType EXTENSION
  WriteRegStr SHELL_CONTEXT "Software\Classes\.${EXTENSION}\OpenWithProgids" "${MODEL_CLASS}" ""
!macroend

!macro withdrawType EXTENSION
  DeleteRegValue SHELL_CONTEXT "Software\Classes\.${EXTENSION}\OpenWithProgids" "${MODEL_CLASS}"
!macroend

; 0x08000000 is SHCNE_ASSOCCHANGED.
!macro tellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

!macro customInstall
  WriteRegStr SHELL_CONTEXT "Software\Classes\${MODEL_CLASS}" "" "3D model"
  WriteRegStr SHELL_CONTEXT "Software\Classes\${MODEL_CLASS}\DefaultIcon" "" '"$INSTDIR\${APP_EXECUTABLE_FILENAME}",0'
  WriteRegStr SHELL_CONTEXT "Software\Classes\${MODEL_CLASS}\shell\open\command" "" '"$INSTDIR\${APP_EXECUTABLE_FILENAME}" "%1"'
  !insertmacro forEachModelType offerType
  !insertmacro tellExplorer
!macroend

!macro customUnInstall
  !insertmacro forEachModelType withdrawType
  DeleteRegKey SHELL_CONTEXT "Software\Classes\${MODEL_CLASS}"
  !insertmacro tellExplorer
!macroend
