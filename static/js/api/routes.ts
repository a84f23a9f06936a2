/** Request and response types of the REST API, looked up by method and path in the server's OpenAPI document. */

// `npm run api-types` generates these files from the Python models.
import type { paths as requestPaths } from "../../generated/requests.ts";
import type { paths } from "../../generated/responses.ts";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

type Split<Path> = Path extends `${infer First}/${infer Rest}` ? [First, ...Split<Rest>] : [Path];
type WithoutQuery<Path> = Path extends `${infer Pathname}?${string}` ? Pathname : Path;
/** Converts a route's segments to a pattern in which a parameter such as `{id}` matches any string. */
type ToPattern<Segments> = {
  [Index in keyof Segments]: Segments[Index] extends `{${string}}` ? string : Segments[Index];
};
type MatchRoutes<Path extends string> = {
  [Route in keyof paths]: Split<`/api${WithoutQuery<Path> & string}`> extends ToPattern<Split<Route>>
    ? Route
    : never;
}[keyof paths];
/**
 * A conditional type, because for a generic `Path` the compiler expands a plain indexed access into the
 * intersection of all routes, which exceeds its limit on union size.
 */
type FindOperation<Paths, M extends Method, Path extends string> = SelectMethod<Paths, MatchRoutes<Path>, M>;
type SelectMethod<Paths, Route, M extends Method> = Route extends keyof Paths
  ? Paths[Route] extends { [Name in Lowercase<M>]: infer Operation }
    ? Operation
    : undefined
  : never;
type SuccessBody<Operation> = Operation extends { responses: infer Responses }
  ? Responses[keyof Responses & (200 | 201 | 202 | 204)] extends {
      content: { "application/json": infer Body };
    }
    ? Body
    : null
  : never;

/**
 * The JSON body of a successful response, or `null` for status 204. It is `unknown` if no route matches, so
 * such a response cannot be used unchecked. `Path` omits the `/api` prefix, and may be a template literal
 * type.
 */
export type ResponseBody<M extends Method, Path extends string> = [
  SuccessBody<FindOperation<paths, M, Path>>,
] extends [never]
  ? unknown
  : SuccessBody<FindOperation<paths, M, Path>>;

/** The element type of a route that returns a list. */
export type ResponseItem<M extends Method, Path extends string> =
  ResponseBody<M, Path> extends (infer Item)[] ? Item : never;

type JsonRequestBody<Operation> = Operation extends {
  requestBody?: { content: { "application/json": infer Body } };
}
  ? WithUncheckedSpecs<Body>
  : unknown;
/** A spec, or its `data` or `layers`, is built from the URL and the catalog, so only the server can validate it. */
type WithUncheckedSpecs<Body> = Body extends { kind: string }
  ? Record<string, unknown>
  : { [Name in keyof Body]: Name extends "spec" | "data" | "layers" ? object : Body[Name] };

/** The JSON body of a request. It is `unknown` if no route matches, or if the route declares no JSON body. */
export type RequestBody<M extends Method, Path extends string> = [MatchRoutes<Path>] extends [never]
  ? unknown
  : JsonRequestBody<FindOperation<requestPaths, M, Path>>;
