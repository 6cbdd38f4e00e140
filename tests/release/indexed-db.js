// An IndexedDB database as JSON, and back, without Askance. It runs in Chromium.
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export async function dump(name) {
  const db = await resultOf(indexedDB.open(name));
  const stores = {};
  for (const storeName of db.objectStoreNames) {
    const store = db.transaction(storeName).objectStore(storeName);
    const indexes = [...store.indexNames].map((indexName) => {
      const { name, keyPath, unique, multiEntry } = store.index(indexName);
      return { name, keyPath, unique, multiEntry };
    });
    const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(resultOf));
    const rows = keys.map((key, index) => ({ key, value: values[index] }));
    stores[storeName] = { keyPath: store.keyPath, indexes, rows };
  }
  db.close();
  return { name, version: db.version, stores };
}

export async function recreate({ name, version, stores }) {
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => {
    for (const [storeName, { keyPath, indexes, rows }] of Object.entries(stores)) {
      const store = request.result.createObjectStore(storeName, { keyPath });
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
      for (const { key, value } of rows) store.add(value, keyPath ? undefined : key);
    }
  };
  (await resultOf(request)).close();
}
