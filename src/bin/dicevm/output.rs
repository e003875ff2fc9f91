//! Saving a file without losing what it held, or what it was made from.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use dicevm::Style;
use same_file::Handle;

use crate::failure::Failure;

fn folder_of(path: &Path) -> &Path {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    folder.unwrap_or(Path::new("."))
}

/// Before a long run: refuses a `path` that is one of `inputs`, under any name, and warns if its
/// folder is missing.
pub fn check(path: &Path, inputs: &[&Path]) -> Result<(), Failure> {
    // Only plain files are opened, since opening a named pipe would wait.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
    let handle_of_input = |input: &Path| match input.to_str() {
        Some("-") => Handle::stdin().ok(),
        _ => handle(input),
    };
    if let Some(target) = handle(path)
        && (inputs.iter()).any(|input| handle_of_input(input).as_ref() == Some(&target))
    {
        return Err(Failure::Usage(format!(
            "{} is read by this command, so it is not overwritten: choose another name",
            path.display()
        )));
    }
    if !folder_of(path).is_dir() {
        let folder = Style::Plain.escape(&folder_of(path).to_string_lossy());
        let _ = writeln!(
            io::stderr(),
            "warning: there is no folder {folder} to save in"
        );
    }
    Ok(())
}

pub fn save(path: &Path, contents: &str) -> Result<(), Failure> {
    replace(path, contents)
        .map_err(|error| Failure::File(format!("cannot write {}: {error}", path.display())))
}

/// Writes beside the file and then renames, so that a failure leaves the old one whole.
fn replace(path: &Path, contents: &str) -> io::Result<()> {
    let (target, permissions) = if path.is_file() {
        // A rename would get round a file's being read-only.
        let old = File::options().write(true).open(path)?;
        (path.canonicalize()?, Some(old.metadata()?.permissions()))
    } else if path.symlink_metadata().is_ok() {
        // A device, a pipe or a link to nothing has no contents to lose, and must stay what it is.
        return fs::write(path, contents);
    } else {
        (path.to_owned(), None)
    };
    let draft = tempfile::Builder::new().make_in(folder_of(&target), |path| File::create_new(path));
    let mut draft = match draft {
        Ok(draft) => draft,
        // A file may be writable although its folder is not.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            return fs::write(path, contents);
        }
        Err(error) => return Err(error),
    };
    let file = draft.as_file_mut();
    file.write_all(contents.as_bytes())?;
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    file.sync_all()?;
    draft.persist(target)?;
    Ok(())
}
