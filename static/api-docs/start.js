const docs = document.getElementById("api-docs");
SwaggerUIBundle({ url: docs.dataset.spec, domNode: docs, deepLinking: true, validatorUrl: null });
