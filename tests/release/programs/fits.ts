// These programs compiled against the release, and are never run. Add to them, but change nothing.

/** Some value of this type. */
export declare function a<T>(): T;

/** Compiles if the value is a `T`. A literal may have no member that `T` lacks. */
export declare function fits<T>(value: T): void;

/** `Shape` if `T` has each of its members, since an optional one that is gone would still fit. */
type Within<T, Shape> = keyof Shape extends keyof T ? Shape : never;

/** Compiles if each member of `Shape` can be read from the value, with that type. */
export declare function reads<Shape>(): <T>(value: T & Within<T, Shape>) => void;
