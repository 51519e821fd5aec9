; The Windows installer. `installer.bundle` compiles it, and defines Version, Bundle and Icon.
; It installs for the user who runs it and needs no administrator. /ALLUSERS installs for everyone instead.

[Setup]
AppId=Caselight
AppName=Caselight
AppVersion={#Version}
; For one user this is %LOCALAPPDATA%\Programs\Caselight. The workspace is elsewhere, so uninstalling leaves it.
DefaultDirName={autopf}\Caselight
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=commandline
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
DisableProgramGroupPage=yes
SetupIconFile={#Icon}
UninstallDisplayIcon={app}\caselight.exe
WizardStyle=modern
Compression=lzma2
SolidCompression=yes
; It speaks the system's language, or else the first of those below.
ShowLanguageDialog=no

[Languages]
Name: "en"; MessagesFile: "compiler:Default.isl"
Name: "fr"; MessagesFile: "compiler:Languages\French.isl"
Name: "ko"; MessagesFile: "compiler:Languages\Korean.isl"

[Tasks]
Name: "desktopicon"; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; An earlier release's libraries and migrations must not stay beside the new ones.
Type: filesandordirs; Name: "{app}\_internal"; Check: IsUpgrade

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Caselight"; Filename: "{app}\caselight.exe"
Name: "{autodesktop}\Caselight"; Filename: "{app}\caselight.exe"; Tasks: desktopicon

[Run]
Filename: "{app}\caselight.exe"; Description: "{cm:LaunchProgram,Caselight}"; Flags: nowait postinstall skipifsilent

[Code]
function IsUpgrade: Boolean;
begin
  Result := FileExists(ExpandConstant('{app}\caselight.exe'));
end;
