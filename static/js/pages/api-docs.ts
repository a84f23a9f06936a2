Reflect.get(
  window,
  "SwaggerUIBundle",
)({ url: "/openapi.json", dom_id: "#swagger-ui", syntaxHighlight: false, defaultModelsExpandDepth: 0 });
