// A cross-site iframe may be denied storage access. A no-op stub keeps the lab working, without persistence.
for (const name of ["localStorage", "sessionStorage"]) {
  try {
    Reflect.get(window, name);
  } catch {
    Object.defineProperty(window, name, { value: { getItem: () => null, setItem() {}, removeItem() {} } });
  }
}
