; A per-user installer that needs no administrator. bundle.py defines VERSION, BUNDLE, ICON and OUTPUT.

; 64-bit Wine runs only a 64-bit installer. Debian's NSIS can make one; the NSIS for Windows cannot.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
  Target amd64-unicode
!else
  Target x86-unicode
!endif
SetCompressor /SOLID lzma
RequestExecutionLevel user
ManifestDPIAware true
Name "LogitDesk"
OutFile "${OUTPUT}"
BrandingText "LogitDesk ${VERSION}"
; The folder is not offered for choice: uninstalling empties _internal, which must hold nothing of the user's.
InstallDir "$LOCALAPPDATA\Programs\LogitDesk"

!define PROGRAM "$INSTDIR\LogitDesk.exe"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\LogitDesk"

!include MUI2.nsh
!include WinVer.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP installer.bmp
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese
!insertmacro MUI_LANGUAGE TradChinese

LangString StillOpen ${LANG_ENGLISH} "LogitDesk is open. Save your work, close it and try again."
LangString StillOpen ${LANG_SIMPCHINESE} "LogitDesk 正在运行。请保存工作并关闭它，然后重试。"
LangString StillOpen ${LANG_TRADCHINESE} "LogitDesk 正在執行。請儲存工作並關閉它，然後重試。"

LangString TooOld ${LANG_ENGLISH} "LogitDesk needs Windows 10 version 1809 or later."
LangString TooOld ${LANG_SIMPCHINESE} "LogitDesk 需要 Windows 10 1809 或更高版本。"
LangString TooOld ${LANG_TRADCHINESE} "LogitDesk 需要 Windows 10 1809 或更新版本。"

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName "LogitDesk"
VIAddVersionKey /LANG=0 FileDescription "LogitDesk setup"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "Copyright (c) The LogitDesk authors. MIT licence."

; A running program cannot be deleted, and must not lose the libraries that it has yet to load.
!macro RemoveProgram
  ${If} ${FileExists} "${PROGRAM}"
    ${Do}
      Delete "${PROGRAM}"
      ${IfNot} ${FileExists} "${PROGRAM}"
        ${Break}
      ${EndIf}
      ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(StillOpen)" /SD IDCANCEL IDRETRY`
        Abort
      ${EndIf}
    ${Loop}
    Delete "$INSTDIR\logitdesk-cli.exe"
    RMDir /r "$INSTDIR\_internal"
  ${EndIf}
!macroend

!macro Associate extension description
  WriteRegStr HKCU "${CLASSES}\.${extension}" "" "LogitDesk.${extension}"
  WriteRegStr HKCU "${CLASSES}\LogitDesk.${extension}" "" "${description}"
  WriteRegStr HKCU "${CLASSES}\LogitDesk.${extension}\DefaultIcon" "" "${PROGRAM},0"
  WriteRegStr HKCU "${CLASSES}\LogitDesk.${extension}\shell\open\command" "" '"${PROGRAM}" "%1"'
!macroend

!macro Dissociate extension
  DeleteRegKey HKCU "${CLASSES}\.${extension}"
  DeleteRegKey HKCU "${CLASSES}\LogitDesk.${extension}"
!macroend

!macro AnnounceAssociations
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  ; Qt does not start on an older one.
  ${IfNot} ${AtLeastBuild} 17763
    MessageBox MB_ICONSTOP "$(TooOld)" /SD IDOK
    Abort
  ${EndIf}
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${BUNDLE}\*"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  ; The shortcut starts in this folder, so that nothing is saved beside the program by default.
  SetOutPath "$DOCUMENTS"
  CreateShortcut "$SMPROGRAMS\LogitDesk.lnk" "${PROGRAM}"
  !insertmacro Associate ldmodel "LogitDesk model"
  !insertmacro Associate ldproj "LogitDesk project"
  !insertmacro AnnounceAssociations

  WriteRegStr HKCU "${LISTING}" DisplayName "LogitDesk"
  WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTING}" DisplayIcon "${PROGRAM}"
  WriteRegStr HKCU "${LISTING}" Publisher "The LogitDesk authors"
  WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\Uninstall.exe"'
  WriteRegDWORD HKCU "${LISTING}" NoModify 1
  WriteRegDWORD HKCU "${LISTING}" NoRepair 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${LISTING}" EstimatedSize $0
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\LogitDesk.lnk"
  !insertmacro Dissociate ldmodel
  !insertmacro Dissociate ldproj
  !insertmacro AnnounceAssociations
  DeleteRegKey HKCU "${LISTING}"
SectionEnd
